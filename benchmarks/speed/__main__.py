from ls_partial_al._process import prepare_process

# Before torch is imported. The baselines get our settings for memory and threads too.
prepare_process()

from benchmarks.speed.table import main  # noqa: E402

main()

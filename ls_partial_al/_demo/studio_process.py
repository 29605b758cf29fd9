"""Label Studio's own server, ending with the process that started it."""

from ls_partial_al._runtime.subprocesses import end_with_parent

if __name__ == "__main__":
    end_with_parent()
    from label_studio.server import main

    main()

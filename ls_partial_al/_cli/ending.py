"""Commands that end something: `finish` and `forget`."""

import argparse

from ls_partial_al._cli import options
from ls_partial_al._cli.asking import add_yes, ask_first
from ls_partial_al._errors import UserError, log
from ls_partial_al._progress import Progress

_OUT_OF_REACH = """\
Not reached: backups; earlier exports, of the corpus or of a model; your own files and your own
Label Studio project; Label Studio's database files and logs; any language model's server."""


def register(commands: options.Commands) -> None:
    """Adds `finish` and `forget`."""
    summary = "close the queue, and train the final model"
    parser = options.add_campaign_command(commands, "finish", _finish, summary)
    options.add_flag(parser, "--undo", "open the queue again")
    add_yes(parser)

    summary = "erase a document, as for a privacy request"
    parser = options.add_campaign_command(commands, "forget", _forget, summary)
    parser.add_argument(
        "--doc",
        required=True,
        action="append",
        metavar="ID",
        help="as `search` lists it; repeatable",
    )
    add_yes(parser)


def _finish(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign import finishing
    from ls_partial_al._campaign.ending import is_finished
    from ls_partial_al._campaign.retrain_policy import lack_for_training
    from ls_partial_al._campaign.steering import steering
    from ls_partial_al._server.steered import sync_now

    folder = campaign.folder
    if arguments.undo:
        if not is_finished(campaign):
            raise UserError("the campaign is not finished.", "Leave out --undo.", place=str(folder))
        with steering(campaign):
            finishing.reopen_queue(campaign)
        print(f"The campaign goes on, with {len(finishing.open_questions(campaign))} open task(s).")
        return
    if lack := lack_for_training(campaign, insist=True):
        raise UserError(
            f"no model can be trained: {lack}.", "Answer some first.", place=str(folder)
        )
    if waiting := finishing.open_questions(campaign):
        ask_first(f"Finish, and take {len(waiting):,} open task(s) out of the queue", arguments.yes)
    with steering(campaign):
        finishing.close_queue(campaign)
        sync_now(folder, "The open tasks have yet to be deleted in Label Studio")
        if finishing.final_is_stale(campaign):
            _train_final_model(campaign)
    final = campaign.ledger.models.final()
    print(f"Finished. Model {final and final.version} has learnt all, and completes the corpus.")
    log.info(
        "Next: `audit %s` measures the corpus, and `export` writes it. --undo goes on asking.",
        folder,
    )


def _train_final_model(campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign.final_model import keep_final_model
    from ls_partial_al._encoders.gpu_errors import gpu_errors_explained

    def report(_: str, done: float) -> None:
        campaign.ledger.notes.set("activity", {"job": "training", "percent": int(done * 20) * 5})

    log.info("Training the final model. If this is cut off, `finish` or `serve` goes on with it.")
    try:
        with gpu_errors_explained():
            keep_final_model(campaign, Progress(shown=True, listener=report))
    finally:
        campaign.ledger.notes.set("activity", None)


def _forget(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign.forgetting import forget
    from ls_partial_al._campaign.steering import steering
    from ls_partial_al._reporting.audit import purge_audits
    from ls_partial_al._server.steered import sync_now

    erasure, names = campaign.ledger.erasure, list(dict.fromkeys(arguments.doc))
    for name in names:
        if not (erasure.find(name) or erasure.has_document(name)):
            remedy = f"`ls-partial-al search {campaign.folder} TERM` lists each match's document."
            raise UserError(f"the campaign has no document '{name}'.", remedy)
    found = list(filter(None, map(erasure.find, names)))
    sentences, answers = sum(len(f.sentences) for f in found), sum(f.answers for f in found)
    what = f"{sentences:,} sentence(s) and {answers:,} answer(s)"
    if found:
        ask_first(f"Erase {what} for good, and delete all models", arguments.yes)
    with steering(campaign):
        shared = forget(campaign, names)
        purge_audits(campaign, names)
        is_cleared = sync_now(campaign.folder, "Our tasks in Label Studio have yet to be deleted")
    print(f"Forgotten: {what}." if found else "That was forgotten before.", end=" ")
    print(
        "No task of ours holds the text." if is_cleared else "Its tasks are still in Label Studio."
    )
    if shared:
        print(f"{shared:,} of its sentences stand in other documents too, and stay there.")
    print(f"`serve` trains a model afresh.\n{_OUT_OF_REACH}")

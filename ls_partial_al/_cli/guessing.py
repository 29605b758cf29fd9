"""The `guess` command."""

import argparse
from typing import TYPE_CHECKING

from ls_partial_al._cli import options
from ls_partial_al._errors import UserError, log

if TYPE_CHECKING:
    from ls_partial_al._llm.guessing import Tally


def register(commands: options.Commands) -> None:
    """Adds `guess`."""
    summary = "get guesses from a language model; any key is in LS_PARTIAL_AL_LLM_KEY"
    parser = options.add_campaign_command(commands, "guess", _guess, summary)
    parser.add_argument(
        "--llm-url",
        required=True,
        metavar="URL",
        help="an OpenAI-compatible address, such as http://localhost:8000/v1. The text goes there",
    )
    parser.add_argument("--llm-model", required=True, metavar="NAME", help="as the server names it")
    for name, default, what in (
        ("--limit", 1000, "the sentences to guess, a call each"),
        ("--concurrency", 4, "calls at once"),
        ("--timeout", 120, "seconds that a call may take"),
        ("--reply-tokens", 2000, "the longest reply"),
    ):
        options.add_number(parser, name, 1, f"{what}; default: {default}", default=default)
    options.add_flag(parser, "--again", "ask anew, with the latest answers as examples")


def _guess(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._labelstudio.client import checked_url
    from ls_partial_al._llm.client import LanguageModel
    from ls_partial_al._llm.guessing import Guessing, sentences_to_guess
    from ls_partial_al._progress import Progress

    url = checked_url(arguments.llm_url, "--llm-url").removesuffix("/chat/completions")
    model = LanguageModel(url, arguments.llm_model, arguments.timeout, arguments.reply_tokens)
    guessing = Guessing(campaign, model)
    if not (sentences := sentences_to_guess(campaign, arguments.limit)):
        remedy = f"Add some: ls-partial-al import {arguments.folder} FILE"
        raise UserError("there is no text left to guess.", remedy)
    try:
        guessing.run(sentences, arguments.concurrency, arguments.again, Progress(shown=True))
    finally:
        _tell(guessing.tally, len(sentences))


def _tell(tally: "Tally", wanted: int) -> None:
    from ls_partial_al._campaign.guess_intake import in_words

    print(
        f"{tally.guessed:,} of {wanted:,} sentences guessed, {tally.cached:,} from stored replies. "
        f"{tally.calls:,} calls used {tally.tokens_in:,} tokens in and {tally.tokens_out:,} out."
    )
    if tally.failures:
        log.warning("No guess came of %s. Run it again to retry them.", in_words(tally.failures))
    if tally.left_out:
        log.warning("Left out of the guesses: %s.", in_words(tally.left_out))

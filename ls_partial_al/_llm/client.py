"""Calls to one language model, through the `openai` client."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import httpx

from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.addresses import is_loopback_url
from ls_partial_al._llm.prompt import Message
from ls_partial_al._process import keep_secret, without_secrets

KEY_VARIABLE = "LS_PARTIAL_AL_LLM_KEY"
_RETRIES = 4


class Reply(NamedTuple):
    """What came of one call: the model's text, or else why there is none."""

    text: str | None
    failure: str = ""
    tokens_in: int = 0
    tokens_out: int = 0


class LanguageModel:
    """A model at an address. The client repeats a call that times out, fails or is rate-limited."""

    def __init__(self, url: str, name: str, timeout: float, reply_tokens: int) -> None:
        try:
            import openai
        except ImportError:
            remedy = "Install it: pip install 'ls-partial-al[llm]'"
            raise UserError("`guess` needs the package openai.", remedy) from None
        self.url, self.name, self._reply_tokens = url, name, reply_tokens
        keep_secret(key := os.environ.get(KEY_VARIABLE, "").strip())
        if not (key.isascii() and key.isprintable()):
            raise UserError(f"{KEY_VARIABLE} has characters that no key has.", "Copy it again.")
        self._client = openai.OpenAI(
            base_url=url,
            # Given none, the client would send the user's OpenAI account to this address.
            api_key=key or "none",
            default_headers=dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), ""),
            timeout=timeout,
            max_retries=_RETRIES,
            # It follows no redirect, so the text goes to that address alone.
            http_client=httpx.Client(trust_env=not is_loopback_url(url)),
        )

    def ask(self, messages: Sequence[Message], reply_format: dict[str, Any]) -> Reply:
        """Makes one call. It raises a `UserError` if no other call would fare better."""
        import openai

        create: Any = self._client.chat.completions.with_raw_response.create
        try:
            response = create(
                model=self.name,
                messages=messages,
                response_format=reply_format,
                max_completion_tokens=self._reply_tokens,
            )
        except openai.APITimeoutError:
            return Reply(None, "calls that timed out (see --timeout)")
        except openai.APIConnectionError as error:
            cause = f"nothing answers at {self.url} ({error.__cause__ or error})."
            raise UserError(cause, "Check --llm-url, and that the server is running.") from None
        except openai.APIStatusError as error:
            return self._refusal(error.status_code, error.body)
        return self._read(response.http_response)

    def _refusal(self, status: int, body: object) -> Reply:
        said = body.get("message", body) if isinstance(body, dict) else body
        detail = f"HTTP {status}: {' '.join(without_secrets(str(said or '')).split())[:200]}"
        if status in (401, 403):
            cause = f"{self.url} does not accept the key ({detail})."
            raise UserError(cause, f"Set {KEY_VARIABLE} to a current one.")
        if status in (404, 405) or status < 400:
            cause = f"{self.url} has no chat API, or no model '{self.name}' ({detail})."
            raise UserError(cause, "Check --llm-model, and --llm-url, which mostly ends in /v1.")
        return Reply(None, f"calls that the server refused ({detail})")

    def _read(self, response: httpx.Response) -> Reply:
        try:
            body = response.json()
            choice, usage = body["choices"][0], body.get("usage") or {}
            text, ending = choice["message"].get("content"), choice.get("finish_reason")
            used = [int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens")]
        except (ValueError, LookupError, TypeError, AttributeError):
            return Reply(None, "replies that are no chat completion (see --llm-url)")
        if ending == "length":
            return Reply(None, "replies that were cut short (see --reply-tokens)", *used)
        if not isinstance(text, str) or not text:
            return Reply(None, "sentences that the model refused", *used)
        return Reply(text, "", *used)

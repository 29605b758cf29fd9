"""Between a request and the Label Studio task that shows it."""

from typing import Any

from ls_partial_al._data.request import Request
from ls_partial_al._labelstudio.connection import KEY_FIELD, MODEL_VERSION
from ls_partial_al._labelstudio.screens import Screen
from ls_partial_al._ledger import Ledger


def prediction(screen: Screen, request: Request | None) -> dict[str, Any]:
    """Makes the prediction that shows a request. Without one, the sentence is asked in full."""
    return {"model_version": MODEL_VERSION, "result": screen.result(request) if request else []}


def request_shown_by(ledger: Ledger, data: Any, by_text_too: bool) -> Request | None:
    """Finds the request behind a task's data, unless someone has edited the text since."""
    text = data.get("text") if isinstance(data, dict) else None
    if not isinstance(text, str):
        return None
    key = data.get(KEY_FIELD)
    request = ledger.requests.get(str(key)) if _is_key(key) else None
    if request and request.sentence.text == text:
        return request
    return ledger.requests.latest_for(text) if by_text_too else None


def _is_key(value: Any) -> bool:
    return isinstance(value, str | int) and str(value).isalnum()

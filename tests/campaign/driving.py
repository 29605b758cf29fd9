from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.rounds import advance
from ls_partial_al._data.request import Answer
from ls_partial_al._progress import Progress


def answer_from_gold(campaign, gold, requests=None):
    by_text = {sentence.text: sentence for sentence in gold}
    for request in campaign.open_requests() if requests is None else requests:
        answer, _ = campaign.task.reveal(by_text[request.sentence.text], request)
        campaign.submit(Answer(request.key, answer), request)


def next_round(campaign):
    return advance(campaign, Learner(campaign), Progress())

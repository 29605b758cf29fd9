from ls_partial_al._campaign.loop import Loop
from ls_partial_al._data.request import Answer


def answer_from_gold(campaign, gold, requests=None):
    by_text = {sentence.text: sentence for sentence in gold}
    for request in campaign.open_requests() if requests is None else requests:
        answer, _ = campaign.task.reveal(by_text[request.sentence.text], request)
        campaign.submit(Answer(request.key, answer), request)


def next_round(campaign, loop=None):
    loop = loop or Loop(campaign)
    loop.retrain()
    return loop.select()

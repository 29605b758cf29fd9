"""The editor: our own annotation page, which is a client of Label Studio's accounts and queue.

`page/` is what runs in the browser. It gets a request as a sheet, and sends back a drawing.
"""

PATH = "/annotate"
# How many of the page's calls may wait for Label Studio at once. The server has more threads.
MOST_CALLS = 16

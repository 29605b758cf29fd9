"""The HTTP backend that Label Studio calls, the status page and the metrics."""

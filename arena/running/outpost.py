"""The address at which every version of arena calls a cluster's worker. It must not move."""

from ..cluster.worker import handle

__all__ = ["handle"]

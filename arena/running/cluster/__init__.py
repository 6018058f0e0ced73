"""Playing on a Dask cluster: the `client` is a pool, and each `worker` plays for it."""

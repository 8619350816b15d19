"""Agent memory: loaders, history, the archive plan and waves."""

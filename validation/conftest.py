from conftest import data

__all__ = ["data"]

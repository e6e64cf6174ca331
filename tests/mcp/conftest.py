from tests.agent_shop import shop

__all__ = ["shop"]

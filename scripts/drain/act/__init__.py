"""The only code that changes the instance. On an instance that stays, each change is journalled first."""

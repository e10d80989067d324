from hypothesis import settings

# The same examples on every run, and no clock: a first call may spend seconds compiling.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

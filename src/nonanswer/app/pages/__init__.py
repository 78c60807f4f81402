"""The screens of the app. Each module has the `ROUTES` of one."""

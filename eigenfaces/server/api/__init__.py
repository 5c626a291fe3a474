"""The routes under ``/api``. Each makes a call or two to the library, and returns its records."""

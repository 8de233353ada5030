"""The bundled demo models, and the script that `make demo` runs."""

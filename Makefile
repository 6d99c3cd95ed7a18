PYTHON ?= python3

.PHONY: demo app test lint
demo app test lint:
	$(PYTHON) start.py $@

"""What runs jobs: a child of `ocula serve`, or Celery. Both are thin over one `Worker`."""

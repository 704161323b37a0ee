"""What long work runs on. Start at `job.Job`."""

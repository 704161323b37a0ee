"""What long work is run with: its journal, shards, fingerprints of its inputs, and prefetching."""

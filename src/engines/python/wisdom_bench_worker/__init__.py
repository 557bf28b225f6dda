"""The Python back ends of wisdom-bench. They run on Python 3.9 and later, and need only their framework."""

"""Words to vectors, through any Hugging Face encoder."""

"""Plain text: Chinese characters, sentences, terms, names, figures, secrets and Markdown. Knows nothing of sessions."""

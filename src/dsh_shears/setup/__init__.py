"""Install, doctor and demo."""

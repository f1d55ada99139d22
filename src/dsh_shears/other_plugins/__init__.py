"""Take over the edits that two other plugins of DeepSeek Harness stored: dsh-scalpel and dsh-message-edit."""

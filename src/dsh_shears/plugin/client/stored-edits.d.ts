// What `client.stored-edits.js` offers to other chunks.

interface Chunks {
  "stored-edits": {
    /** Asks for a file, and hands it over in base64. */
    FileButton: React.FC<Children & { accept: string; onFile(file: string, name: string): unknown }>;
    StoredEdits: React.FC<{ sessionId?: string }>;
  };
}

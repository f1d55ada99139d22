/** What the engine declares, for the bridge to register before it has started. `types/generate.py` writes the file. */
import { readFileSync } from "node:fs";

/** @type {{routes: string[], uploads: string[], commands: Record<string, object>, settings: object}} */
export const declared = JSON.parse(readFileSync(new URL("./declared.json", import.meta.url), "utf8"));

/** A host plugin for tests, which saves CPU time and changes no behaviour. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";

export function apply() {
  // A test's host ends before the dearest of the optimizing compilers has paid for itself.
  setFlagsFromString("--no-turbofan");

  // To load its file-lock addon, the executable unpacks and hashes 80 MB of other packages. It needs none of them.
  const { dlopen } = process;
  process.dlopen = (module, file, ...flags) => {
    if (!file.includes("node-addon-system")) return dlopen(module, file, ...flags);
    const copy = join(process.env.DSH_HOME, "..", `addon-${process.pid}.node`);
    writeFileSync(copy, readFileSync(file));
    return dlopen(module, copy, ...flags);
  };
}

import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** A folder in the form that resolved files start with: real, and ending in a separator. */
export const realDir = (dir: string): string => join(existsSync(dir) ? realpathSync.native(dir) : resolve(dir), sep);

// The bundled CLI sits at the same depth as this file, so these hold in the source, the library and the bundle.

/** The SDK's folder. */
export const sdkDir: string = realDir(fileURLToPath(new URL("../plugin-sdk/", import.meta.url)));

/** Node's own `require`, resolving from Chela's package. */
export const nativeRequire: NodeJS.Require = createRequire(import.meta.url);

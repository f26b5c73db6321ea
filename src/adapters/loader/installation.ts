import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

// The bundled CLI sits at the same depth as this file, so these hold in the source, the library and the bundle.

/** The SDK's folder, ending in a separator. */
export const sdkDir: string = fileURLToPath(new URL("../plugin-sdk/", import.meta.url));

/** Node's own `require`, resolving from Chela's package. */
export const nativeRequire: NodeJS.Require = createRequire(import.meta.url);

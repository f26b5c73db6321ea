/** `node --import chela/testing/register`: gives the imports of OpenClaw's SDK, in the whole process, to Chela's. */
import Module from "node:module";
import { resolve } from "./node-hooks.js";

// Node 20 has only the older kind of hook, which runs in a thread of its own and does not see `require`.
const { registerHooks } = Module as { registerHooks?: (hooks: object) => void };
if (registerHooks) registerHooks({ resolve });
else Module.register("./node-hooks.js", import.meta.url);

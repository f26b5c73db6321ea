#!/usr/bin/env node
import module from "node:module";

// From Node 22 on, this spares every later start the compiling of the bundle. It covers only what is imported after it.
(module as { enableCompileCache?: () => void }).enableCompileCache?.();

const { main } = await import("../cli/main.js");
await main(process.argv.slice(2));

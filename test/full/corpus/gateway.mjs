import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const bin = fileURLToPath(new URL("../../../dist/adapters/bin/chela.js", import.meta.url));

/** Starts the built gateway on a free port, and passes its log on. It ends with the sandbox. */
export const startGateway = (args) =>
  new Promise((resolve, reject) => {
    const child = spawn(process.execPath, [bin, "gateway", "run", "--port", "0", ...args]);
    child.on("close", () => reject(new Error("The gateway ended before it listened.")));
    createInterface(child.stderr).on("line", (line) => {
      console.error(line);
      const url = /Listening on (http:[/\d.]+:\d+)/.exec(line)?.[1];
      if (url) resolve({ url, child });
    });
  });

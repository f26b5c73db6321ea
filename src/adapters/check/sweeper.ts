/**
 * A program that outlives `plugins check`. When its input ends, which it does however the command ends, it kills what is
 * left of the check and removes the scratch folder.
 */
import { chmodSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { straysOf } from "./strays.js";

/** A process may start another while it is being killed. */
const MAX_ROUNDS = 100;

const scratch = process.argv[2] as string;

/** The plugin may have made a folder that nothing can be removed from. */
const unlock = (dir: string): void => {
  chmodSync(dir, 0o700);
  for (const entry of readdirSync(dir, { withFileTypes: true })) if (entry.isDirectory()) unlock(join(dir, entry.name));
};

const remove = (): void => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });

await text(process.stdin);
for (let round = 0, left = straysOf(scratch); left.length > 0 && round < MAX_ROUNDS; round++) {
  for (const { pid } of left) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  }
  await sleep(10);
  left = straysOf(scratch);
}
try {
  remove();
} catch {
  unlock(scratch);
  remove();
}

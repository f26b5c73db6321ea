import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stop } from "../../examples/plugins/local-sshd/sshd.js";

const EXAMPLE = join(import.meta.dirname, "../../examples/plugins/local-sshd");
export const config = {
  plugins: { load: { paths: [EXAMPLE] } },
  cloudWorkers: {
    profiles: { local: { provider: "local-sshd" }, bad: { provider: "local-sshd", settings: { sshd: "/no" } } },
  },
};
export const { PATH } = process.env;

/** The example's folders under a state folder. What a failed test leaves running there is stopped. */
export const leasesIn = (stateDir: string) => {
  const root = join(stateDir, "local-sshd");
  const folders = () => (existsSync(root) ? readdirSync(root).map((name) => join(root, name)) : []);
  onTestFinished(async () => void (await Promise.all(folders().map(stop))));
  return folders;
};

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { userInfo } from "node:os";
import { join } from "node:path";
import { definePluginEntry, WorkerProviderError } from "openclaw/plugin-sdk/plugin-entry";
import { isRunning, start, stop } from "./sshd.js";

/** The lease's name follows from the operation, so a repeat finds what an earlier call left, even after a crash. */
const leaseIdOf = (operationId: string): string =>
  `sshd-${createHash("sha256").update(operationId).digest("hex").slice(0, 24)}`;

export default definePluginEntry({
  id: "local-sshd",
  name: "Local sshd",
  description: "Leases an sshd on this machine's loopback as a worker",
  register(api) {
    const folderOf = (leaseId: string): string => join(api.runtime.state.resolveStateDir(), "local-sshd", leaseId);

    api.registerWorkerProvider({
      id: "local-sshd",
      resolveAllocation: async (_profile, operationId) => ({ leaseId: leaseIdOf(operationId), sharedHost: true }),

      async provision({ sshd = "/usr/sbin/sshd" }, operationId) {
        if (typeof sshd !== "string" || !existsSync(sshd)) {
          throw new WorkerProviderError(`There is no ${sshd}. Install openssh-server, or set "sshd" in the settings.`);
        }
        const leaseId = leaseIdOf(operationId);
        const port = await start(sshd, folderOf(leaseId));
        const hostKey = (await readFile(join(folderOf(leaseId), "host.pub"), "utf8")).trim();
        const keyRef = { source: "file", provider: "local-sshd", id: `/${leaseId}` } as const;
        return {
          leaseId,
          sharedHost: true,
          ssh: { host: "127.0.0.1", port, user: userInfo().username, hostKey, keyRef },
        };
      },

      resolveSshIdentity: async ({ leaseId }) => ({ kind: "path", path: join(folderOf(leaseId), "client") }),

      inspect: async ({ leaseId }) => ({ status: (await isRunning(folderOf(leaseId))) ? "active" : "unknown" }),

      async destroy({ leaseId }) {
        await stop(folderOf(leaseId));
        await rm(folderOf(leaseId), { recursive: true, force: true });
      },
    });
  },
});

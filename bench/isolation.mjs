// OpenClaw and published plugins reach outward by default, so a run that includes either gets a network of its own.
import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";

export const isIsolated = () => Object.keys(networkInterfaces()).join() === "lo";

/** Runs this same command in a namespace that has only loopback, and takes on its exit code. `more` joins its environment. */
export const rerunIsolated = (more) => {
  const unshare = [...(process.getuid() === 0 ? [] : ["--map-root-user"]), "--net"];
  const withLoopback = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];
  const env = { ...process.env, ...more };
  const isolated = (command, stdio) => spawnSync("unshare", [...unshare, ...withLoopback, ...command], { stdio, env });

  const trial = isolated(["true"], "pipe");
  if (trial.status !== 0) {
    throw new Error(
      "OpenClaw and published plugins are run only in a network namespace, and none could be made. It takes unshare " +
        `(util-linux), ip (iproute2), and either root or unprivileged user namespaces.\n${trial.error?.message ?? trial.stderr}`,
    );
  }
  process.exitCode = isolated(process.argv, "inherit").status ?? 1;
};

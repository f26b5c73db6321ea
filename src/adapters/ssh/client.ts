import { mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import * as Effect from "effect/Effect";
import { messageOf, plainLine } from "../../domain/text.js";
import { WorkerError, workerError } from "../../domain/workers/worker.js";
import type { WorkerAccess } from "../../services/workers/workers.js";

/** What `ssh` exits with after a failure of its own. A command may exit with it too. */
const SSH_FAILED = 255;

/** `ssh` and the worker's shell each get the command as one argument, which Linux limits to 128 KiB. */
const MAX_COMMAND_BYTES = 128_000;

/** The files are named from the working folder, since `ssh` would expand a `%`, a `$` or a space in a longer path. */
const OPTIONS = Object.entries({
  StrictHostKeyChecking: "yes",
  UserKnownHostsFile: "known_hosts",
  GlobalKnownHostsFile: "none",
  HostKeyAlias: "worker",
  CheckHostIP: "no",
  UpdateHostKeys: "no",
  IdentityFile: "identity",
  IdentitiesOnly: "yes",
  IdentityAgent: "none",
  PreferredAuthentications: "publickey",
  BatchMode: "yes",
  ConnectTimeout: "15",
  ServerAliveInterval: "15",
  LogLevel: "ERROR",
  // A lost connection logs no error, so it is known by the lack of the worker's word that the command has ended.
  IgnoreUnknown: "LogVerbose",
  LogVerbose: "*:client_input_channel_req():*",
}).flatMap(([name, value]) => ["-o", `${name}=${value}`]);

/** The worker's shell gets each word back as it is. */
const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

const prepare = async (folder: string, { hostKey, identity }: WorkerAccess): Promise<void> => {
  await writeFile(join(folder, "known_hosts"), `worker ${hostKey}\n`);
  await writeFile(join(folder, "log"), "");
  if (identity.kind === "material") {
    // OpenSSH reads no key that has carriage returns, or lacks its last newline.
    await writeFile(join(folder, "identity"), `${identity.contents.replaceAll("\r", "").trim()}\n`, { mode: 0o600 });
  } else {
    for (const end of ["", "-cert.pub"]) await symlink(resolve(identity.path + end), join(folder, `identity${end}`));
  }
};

/** Runs the program in `cwd`. If it is interrupted, it stops the program. */
export type Launch<Result> = (argv: ReadonlyArray<string>, cwd: string) => Effect.Effect<Result, unknown>;

/**
 * Runs `command` through the system's OpenSSH client, which sees none of the user's config, keys or known hosts. Key
 * material is in a private folder for that long, and never on a command line.
 */
export const overSsh = <Result extends { readonly code: number | null }>(
  workerId: string,
  access: WorkerAccess,
  command: ReadonlyArray<string>,
  launch: Launch<Result>,
): Effect.Effect<Result & { readonly code: number }, WorkerError> =>
  Effect.gen(function* () {
    const { host, port, user } = access;
    const failed = (why: unknown): WorkerError =>
      workerError(
        "worker_ssh_failed",
        `ssh to ${workerId} failed: ${plainLine(messageOf(why)).slice(-1_024)}`,
        workerId,
      );
    const attempt = <A>(work: () => Promise<A>) => Effect.tryPromise({ try: work, catch: failed });

    const line = command.map(quoted).join(" ");
    if (!line || line.includes("\0") || Buffer.byteLength(line) > MAX_COMMAND_BYTES) {
      const message = `A command must name a program, hold no NUL, and be at most ${MAX_COMMAND_BYTES} bytes once quoted.`;
      return yield* new WorkerError({ code: "request_invalid", message, fix: "Send such data as its input." });
    }
    const folder = yield* Effect.acquireRelease(
      attempt(() => mkdtemp(join(tmpdir(), "chela-ssh-"))),
      (made) => Effect.promise(() => rm(made, { recursive: true, force: true })),
    );
    yield* Effect.uninterruptible(attempt(() => prepare(folder, access)));
    const target = ["-p", String(port), "-l", user, "--", host];
    const argv = ["ssh", "-F", "none", "-T", "-E", "log", ...OPTIONS, ...target, line];
    const result = yield* Effect.mapError(launch(argv, folder), failed);
    if (result.code === null) return yield* failed("it was stopped.");
    if (result.code !== SSH_FAILED) return { ...result, code: result.code };

    // Only what `ssh` itself has to say is in the log, so the command's output cannot pass for it.
    const log = yield* attempt(() => readFile(join(folder, "log"), "utf8"));
    if (/^debug1: .* rtype exit-(status|signal) /m.test(log)) return { ...result, code: result.code };
    if (/^Host key verification failed/m.test(log)) {
      const message = `The machine at ${host}, port ${port}, does not have the host key of ${workerId}. Nothing was run.`;
      return yield* workerError("worker_host_key_mismatch", message, workerId);
    }
    const errors = log.replace(/^debug\d: .*/gm, "").trim();
    return yield* failed(errors || "the connection was lost. The command may have run, or may still be running.");
  }).pipe(Effect.scoped);

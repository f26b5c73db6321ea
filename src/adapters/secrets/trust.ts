import type { PlatformError } from "@effect/platform/Error";
import { FileSystem } from "@effect/platform/FileSystem";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { type Refusal, refuse } from "./providers.js";

interface Trust {
  /** The mode bits that must be clear, and a `chmod` argument that clears them. */
  readonly forbidden: readonly [bits: number, chmod: string];
  /** The setting that admits a symbolic link. */
  readonly linkSetting: "allowInsecurePath" | "allowSymlinkCommand";
  readonly settings: { readonly allowInsecurePath?: boolean; readonly allowSymlinkCommand?: boolean };
}

/** The error's own text is left out, since it may quote a command's arguments. */
export const unreachable =
  (path: string) =>
  (error: PlatformError): Refusal => {
    const reason = error._tag === "SystemError" ? error.reason : error._tag;
    return {
      reason: reason === "NotFound" ? `${path} does not exist` : `${path} cannot be used (${reason})`,
      fix: "Check the provider's path, and that this user may use it.",
    };
  };

/** The real path of a regular file that nobody else could have tampered with. Hard links are fine. */
export const trustedPath = (
  path: string,
  { forbidden: [bits, chmod], linkSetting, settings }: Trust,
): Effect.Effect<string, Refusal, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem;
    const real = yield* Effect.mapError(fs.realPath(path), unreachable(path));
    const { type, mode, uid } = yield* Effect.mapError(fs.stat(real), unreachable(path));
    if (type !== "File") return yield* refuse(`${path} is not a regular file`, "Point the provider at a file.");
    if (!settings[linkSetting] && (yield* Effect.isSuccess(fs.readLink(path)))) {
      return yield* refuse(
        `${path} is a symbolic link`,
        `Name the file itself. If the link is a package manager's or a secret mount's, set ${linkSetting}: true on the provider.`,
      );
    }
    if (settings.allowInsecurePath) return real;

    const optOut = "set allowInsecurePath: true on the provider";
    const orOptOut = `If that is out of your hands, as in a container's mount, ${optOut}.`;
    const user = process.getuid?.();
    if (user === undefined) {
      return yield* refuse(`who may use ${path} cannot be checked on this system`, `Check it yourself, and ${optOut}.`);
    }
    if (Option.getOrUndefined(uid) !== user) {
      return yield* refuse(`${path} belongs to another user`, `Run chown ${user} on it. ${orOptOut}`);
    }
    if (mode & bits) {
      return yield* refuse(
        `${path} is open to other users (mode ${(mode & 0o777).toString(8)})`,
        `Run chmod ${chmod} on it. ${orOptOut}`,
      );
    }
    return real;
  });

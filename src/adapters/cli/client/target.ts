import * as Effect from "effect/Effect";
import { asSecretRef } from "../../../domain/config/secret-ref.js";
import { isText } from "../../../domain/data.js";
import { Environment } from "../../../services/environment.js";
import { HostConfig } from "../../../services/host-config.js";
import { Secrets } from "../../../services/secrets.js";
import { catalogHost } from "../../presets/cli.js";
import { type Invocation, logWithoutDiagnostics, runOn } from "../invocation.js";
import type { ClientFlags } from "./options.js";

export interface Target {
  readonly url: string;
  readonly secret: string | undefined;
}

export const findTarget = ({ options }: Invocation, flags: ClientFlags): Promise<Target> =>
  runOn(
    catalogHost({ ...options, log: logWithoutDiagnostics }),
    Effect.gen(function* () {
      const { gateway, secrets } = (yield* HostConfig).settings;
      const { variables } = yield* Environment;
      const given = flags.token ?? flags.password;
      if (flags.url) return { url: flags.url, secret: given };
      const value = given ?? gateway?.auth?.token ?? gateway?.auth?.password ?? variables.CHELA_GATEWAY_TOKEN;
      const ref = asSecretRef(value);
      const secret = ref ? yield* (yield* Secrets).resolve(ref, secrets) : value;
      return { url: `ws://127.0.0.1:${flags.port ?? gateway?.port ?? 18_789}`, secret: [secret].find(isText) };
    }),
  );

import * as NodeCommandExecutor from "@effect/platform-node/NodeCommandExecutor";
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Environment } from "../../services/ports/environment.js";
import { execSecret } from "./exec.js";
import { fileSecret } from "./file.js";
import type { ExecProvider, FileProvider, Named, Refusal } from "./providers.js";

const platform = Layer.provideMerge(NodeCommandExecutor.layer, NodeFileSystem.layer);

export const resolveOnNode = (
  id: string,
  provider: Named<FileProvider | ExecProvider>,
  environment: Environment["Type"],
): Effect.Effect<unknown, Refusal> =>
  Effect.provide(
    provider.source === "file" ? fileSecret(id, provider, environment) : execSecret(id, provider, environment),
    platform,
  );

import type { LoginOptions, LoginResult } from "../../domain/contract/model-auth.js";
import { requireHost } from "./lib/require-host.js";

/** What `models auth login` does, with the caller's prompter. It is the caller who must decide who may sign in. */
export const runModelsAuthLoginFlow = async (options: LoginOptions): Promise<LoginResult> =>
  requireHost("runModelsAuthLoginFlow").modelAuth.login(options);

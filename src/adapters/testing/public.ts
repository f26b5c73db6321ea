/** `chela/testing`: the real host, for a plugin's own tests. */
export type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
export type { ModelAnswer, ModelCall } from "../model/function-model.js";
export type { ContractOptions } from "./contracts/options.js";
export { pluginContracts } from "./contracts/plugin-contracts.js";
export { type FakeChannel, fakeChannel } from "./fake-channel.js";
export { loadPlugin, type PluginLoad } from "./load-plugin.js";
export type { ModelScript } from "./model.js";
export type { TestOptions, TestPlugin } from "./options.js";
export type { ContractCase } from "./ports/cases.js";
export { createTestHost, type TestHost } from "./test-host.js";

export {
  fetchWithRuntimeDispatcher,
  fetchWithRuntimeDispatcher as fetchWithRuntimeDispatcherOrMockedGlobal,
} from "./lib/network/proxy-fetch.js";

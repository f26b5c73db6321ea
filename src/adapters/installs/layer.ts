import * as Layer from "effect/Layer";
import { PackageStore } from "../../services/package-store.js";

export const packageStoreLayer = Layer.succeed(PackageStore, {});

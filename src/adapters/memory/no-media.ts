import type { MediaAccess } from "../../services/ports/media-access.js";

export const noMedia: MediaAccess["Type"] = {};

import { socketChannel } from "./channel.ts";
import { flatMap } from "./flat-map.ts";
import { Server } from "./server.ts";

const socketDescriptor = 3;

/** Serves until the compiler closes the socket or ends the process. `onWarm` is called when a module had a nest transformed. */
export function serve(bundle: string, onWarm: () => void): never {
  Object.defineProperty(Array.prototype, "flatMap", { value: flatMap });
  const server = new Server(socketChannel(socketDescriptor), onWarm, bundle);
  for (;;) server.serveOne();
}

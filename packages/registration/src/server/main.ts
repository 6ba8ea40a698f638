/** The process that the bridge starts. It lives until the compiler closes the socket or ends it. */
import { socketChannel } from "./channel.ts";
import { Server } from "./server.ts";

const socketDescriptor = 3;
const server = new Server(socketChannel(socketDescriptor));
for (;;) server.serveOne();

// A stand-in libnvcuvid.so.1. Without one, GStreamer's nvcodec plugin registers no cudaupload.
#include "refusal.hpp"

REFUSE(cuvidCreateDecoder)
REFUSE(cuvidCreateVideoParser)
REFUSE(cuvidCtxLock)
REFUSE(cuvidCtxLockCreate)
REFUSE(cuvidCtxLockDestroy)
REFUSE(cuvidCtxUnlock)
REFUSE(cuvidDecodePicture)
REFUSE(cuvidDestroyDecoder)
REFUSE(cuvidDestroyVideoParser)
REFUSE(cuvidGetDecoderCaps)
REFUSE(cuvidMapVideoFrame64)
REFUSE(cuvidParseVideoData)
REFUSE(cuvidUnmapVideoFrame64)

/* The encoder reads a picture only after the work on the program's stream. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

static size_t picture_bytes(void) {
  struct gpujpeg_image_parameters image = small_rgb;
  return gpujpeg_image_calculate_size(&image);
}

static void whiten_late(void* pixels) {
  usleep(100000);
  memset(pixels, 255, picture_bytes());
}

void check_stream_order(void) {
  cudaStream_t stream = NULL;
  void* pixels = NULL;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  CHECK(cudaMallocHost(&pixels, picture_bytes()) == cudaSuccess);
  struct gpujpeg_encoder* encoder = gpujpeg_encoder_create(stream);
  struct gpujpeg_decoder* decoder = gpujpeg_decoder_create(NULL);
  /* Each way is taken twice, since allocating may wait for the stream by chance. */
  for (int round = 0; round < 4; ++round) {
    const char* flips = round < 2 ? "0" : "1";
    snprintf(case_in_hand, sizeof case_in_hand, "A late picture, with flips %s.", flips);
    CHECK(!gpujpeg_encoder_set_option(encoder, GPUJPEG_ENC_OPT_FLIPPED_BOOL, flips));
    memset(pixels, 0, picture_bytes());
    CHECK(cudaLaunchHostFunc(stream, whiten_late, pixels) == cudaSuccess);
    const struct jpeg jpeg =
        encode_from(ON_HOST, encoder, gpujpeg_default_parameters(), small_rgb, pixels);
    uint8_t* actual = decode_to(ON_HOST, decoder, jpeg, small_rgb);
    CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
    CHECK(distance(actual, pixels, small_rgb) < 0.5);
    free(actual);
  }
  gpujpeg_encoder_destroy(encoder);
  gpujpeg_decoder_destroy(decoder);
  cudaFreeHost(pixels);
  cudaStreamDestroy(stream);
}

#include "gst/transport/link/srtp_cipher.hpp"

#include <openssl/evp.h>
#include <srtp2/cipher.h>

#include <cstdint>
#include <memory>
#include <new>

namespace gpujpeg::link {
namespace {

struct Cipher : srtp_cipher_t {
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context{EVP_CIPHER_CTX_new(),
                                                                          EVP_CIPHER_CTX_free};
  int tag_bytes = 0;

  static Cipher& of(void* state) { return *static_cast<Cipher*>(state); }

  bool start(const EVP_CIPHER* kind, const std::uint8_t* key, const std::uint8_t* nonce,
             bool encrypts) const {
    return EVP_CipherInit_ex(context.get(), kind, nullptr, key, nonce, encrypts ? 1 : 0) > 0;
  }

  // With nowhere to write, the bytes are only authenticated.
  bool update(std::uint8_t* to, const std::uint8_t* from, unsigned bytes) const {
    int written = 0;
    return bytes == 0 ||
           EVP_CipherUpdate(context.get(), to, &written, from, static_cast<int>(bytes)) > 0;
  }

  bool finish() const {
    std::uint8_t nothing = 0;
    int written = 0;
    return EVP_CipherFinal_ex(context.get(), &nothing, &written) > 0;
  }

  bool move_tag(int direction, std::uint8_t* tag) const {
    return EVP_CIPHER_CTX_ctrl(context.get(), direction, tag_bytes, tag) > 0;
  }
};

srtp_err_status_t status_of(bool worked, srtp_err_status_t failure = srtp_err_status_cipher_fail) {
  return worked ? srtp_err_status_ok : failure;
}

const srtp_cipher_type_t& cipher_type();

srtp_err_status_t allocate(srtp_cipher_t** made, int key_bytes, int tag_bytes) {
  if (key_bytes != SRTP_AES_GCM_128_KEY_LEN_WSALT || (tag_bytes != 8 && tag_bytes != 16))
    return srtp_err_status_bad_param;
  std::unique_ptr<Cipher> cipher(new (std::nothrow) Cipher{});
  if (!cipher || !cipher->context) return srtp_err_status_alloc_fail;
  static_cast<srtp_cipher_t&>(*cipher) = {&cipher_type(), cipher.get(), key_bytes,
                                          SRTP_AES_GCM_128};
  cipher->tag_bytes = tag_bytes;
  *made = cipher.release();
  return srtp_err_status_ok;
}

srtp_err_status_t release(srtp_cipher_t* cipher) {
  delete static_cast<Cipher*>(cipher);
  return srtp_err_status_ok;
}

srtp_err_status_t set_key(void* state, const std::uint8_t* key) {
  return status_of(Cipher::of(state).start(EVP_aes_128_gcm(), key, nullptr, true));
}

srtp_err_status_t set_nonce(void* state, std::uint8_t* nonce, srtp_cipher_direction_t direction) {
  return status_of(
      Cipher::of(state).start(nullptr, nullptr, nonce, direction == srtp_direction_encrypt));
}

srtp_err_status_t authenticate(void* state, const std::uint8_t* clear, std::uint32_t bytes) {
  return status_of(Cipher::of(state).update(nullptr, clear, bytes));
}

// NOLINTNEXTLINE(readability-non-const-parameter): libsrtp2 sets the type.
srtp_err_status_t seal(void* state, std::uint8_t* text, unsigned* bytes) {
  return status_of(Cipher::of(state).update(text, text, *bytes));
}

srtp_err_status_t get_tag(void* state, std::uint8_t* tag, std::uint32_t* bytes) {
  const Cipher& cipher = Cipher::of(state);
  *bytes = cipher.tag_bytes;
  return status_of(cipher.finish() && cipher.move_tag(EVP_CTRL_GCM_GET_TAG, tag));
}

// The text ends with its tag.
srtp_err_status_t open(void* state, std::uint8_t* text, unsigned* bytes) {
  const Cipher& cipher = Cipher::of(state);
  if (*bytes < static_cast<unsigned>(cipher.tag_bytes)) return srtp_err_status_bad_param;
  *bytes -= cipher.tag_bytes;
  return status_of(cipher.move_tag(EVP_CTRL_GCM_SET_TAG, text + *bytes) &&
                       cipher.update(text, text, *bytes) && cipher.finish(),
                   srtp_err_status_auth_fail);
}

// libsrtp2 wants a cipher to bring a known answer. This is test case 2 of McGrew and Viega's
// specification of GCM, in which the key, the nonce and one block of text are all zero.
const srtp_cipher_test_case_t& known_answer() {
  static std::uint8_t zeros[SRTP_AES_GCM_128_KEY_LEN_WSALT];
  static constexpr std::uint8_t sealed[] = {0x03, 0x88, 0xda, 0xce, 0x60, 0xb6, 0xa3, 0x92,
                                            0xf3, 0x28, 0xc2, 0xb9, 0x71, 0xb2, 0xfe, 0x78,
                                            0xab, 0x6e, 0x47, 0xd4, 0x2c, 0xec, 0x13, 0xbd,
                                            0xf5, 0x3a, 0x67, 0xb2, 0x12, 0x57, 0xbd, 0xdf};
  static constexpr srtp_cipher_test_case_t answer{.key_length_octets = sizeof zeros,
                                                  .key = zeros,
                                                  .idx = zeros,
                                                  .plaintext_length_octets = 16,
                                                  .plaintext = zeros,
                                                  .ciphertext_length_octets = sizeof sealed,
                                                  .ciphertext = sealed,
                                                  .aad_length_octets = 0,
                                                  .aad = zeros,
                                                  .tag_length_octets = 16,
                                                  .next_test_case = nullptr};
  return answer;
}

const srtp_cipher_type_t& cipher_type() {
  static const srtp_cipher_type_t type{.alloc = allocate,
                                       .dealloc = release,
                                       .init = set_key,
                                       .set_aad = authenticate,
                                       .encrypt = seal,
                                       .decrypt = open,
                                       .set_iv = set_nonce,
                                       .get_tag = get_tag,
                                       .description = "AES-128-GCM from OpenSSL",
                                       .test_data = &known_answer(),
                                       .id = SRTP_AES_GCM_128};
  return type;
}

}  // namespace

bool use_openssl_in_libsrtp() {
  return srtp_replace_cipher_type(&cipher_type(), SRTP_AES_GCM_128) == srtp_err_status_ok;
}

}  // namespace gpujpeg::link

#include "gst/transport/link/srtp.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>
#include <srtp2/srtp.h>

#include <array>

#include "codec/failure.hpp"
#include "gst/transport/link/srtp_cipher.hpp"

namespace gpujpeg::link {
namespace {

using MasterKey = std::array<std::uint8_t, SRTP_AES_GCM_128_KEY_LEN_WSALT>;

// The default of 128 packets would refuse most repairs. Every packet shifts the whole window, so a
// sender, which seals in order, keeps that default.
constexpr unsigned long replay_window = 1 << 14;

bool derive_key(Bytes secret, Bytes salt, Bytes info, MasterKey& key) {
  const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> owner(
      EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY_CTX* const hkdf = owner.get();
  std::size_t bytes = key.size();
  return hkdf != nullptr && EVP_PKEY_derive_init(hkdf) > 0 &&
         EVP_PKEY_CTX_set_hkdf_md(hkdf, EVP_sha256()) > 0 &&
         EVP_PKEY_CTX_set1_hkdf_key(hkdf, secret.data(), static_cast<int>(secret.size())) > 0 &&
         EVP_PKEY_CTX_set1_hkdf_salt(hkdf, salt.data(), static_cast<int>(salt.size())) > 0 &&
         EVP_PKEY_CTX_add1_hkdf_info(hkdf, info.data(), static_cast<int>(info.size())) > 0 &&
         EVP_PKEY_derive(hkdf, key.data(), &bytes) > 0;
}

Srtp::Outcome open_with(decltype(srtp_unprotect)& unprotect, srtp_t session,
                        std::span<std::uint8_t>& packet) {
  // libsrtp2 reads headers as words, and a coalesced datagram may start anywhere.
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(packet.data()) % 4 == 0;
  Datagram copy;
  if (!is_aligned) copy.assign(packet.begin(), packet.end());
  int bytes = static_cast<int>(packet.size());
  const srtp_err_status_t status =
      unprotect(session, is_aligned ? packet.data() : copy.data(), &bytes);
  if (status == srtp_err_status_ok) {
    std::ranges::copy(copy, packet.begin());
    packet = packet.first(bytes);
    return Srtp::Outcome::genuine;
  }
  const bool is_old = status == srtp_err_status_replay_fail ||
                      status == srtp_err_status_replay_old || status == srtp_err_status_pkt_idx_old;
  return is_old ? Srtp::Outcome::replayed : Srtp::Outcome::forged;
}

}  // namespace

Result<Srtp> Srtp::derive(Bytes secret, Bytes salt, Bytes info, std::uint32_t ssrc, Use use) {
  // It fails, harmlessly, if another part of the program has been first.
  [[maybe_unused]] static const srtp_err_status_t initialised = srtp_init();
  [[maybe_unused]] static const bool is_fast = use_openssl_in_libsrtp();

  MasterKey key;
  if (!derive_key(secret, salt, info, key))
    return Error{ErrorKind::unsupported, "OpenSSL could not derive a key"};
  srtp_policy_t policy{};
  srtp_crypto_policy_set_aes_gcm_128_16_auth(&policy.rtp);
  srtp_crypto_policy_set_aes_gcm_128_16_auth(&policy.rtcp);
  policy.ssrc = {ssrc_specific, ssrc};
  policy.key = key.data();
  policy.window_size = use == Use::open ? replay_window : 0;
  srtp_t session = nullptr;
  const srtp_err_status_t status = srtp_create(&session, &policy);
  OPENSSL_cleanse(key.data(), key.size());
  if (status != srtp_err_status_ok) {
    return error_of(ErrorKind::unsupported, "libsrtp2 could not set up AES-GCM (its error ",
                    static_cast<int>(status), ")");
  }
  return Srtp({session, srtp_dealloc}, ssrc);
}

void Srtp::seal_rtp(std::span<std::uint8_t> packet) {
  int bytes = static_cast<int>(packet.size() - tag_bytes);
  if (srtp_protect(session_.get(), packet.data(), &bytes) != srtp_err_status_ok)
    std::ranges::fill(packet, 0);
}

void Srtp::seal_rtcp(Datagram& packet) {
  int bytes = static_cast<int>(packet.size());
  packet.resize(packet.size() + SRTP_MAX_TRAILER_LEN + 4);
  const bool worked =
      srtp_protect_rtcp(session_.get(), packet.data(), &bytes) == srtp_err_status_ok;
  packet.resize(worked ? bytes : 0);
}

Srtp::Outcome Srtp::open_rtp(std::span<std::uint8_t>& packet, std::uint32_t rollovers) {
  srtp_set_stream_roc(session_.get(), ssrc_, rollovers);
  return open_with(srtp_unprotect, session_.get(), packet);
}

Srtp::Outcome Srtp::open_rtcp(std::span<std::uint8_t>& packet) {
  if (packet.size() > most_clear_bytes) return Outcome::forged;
  return open_with(srtp_unprotect_rtcp, session_.get(), packet);
}

Status fill_at_random(std::span<std::uint8_t> bytes) {
  if (RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) == 1) return success;
  return Error{ErrorKind::unsupported, "OpenSSL has no random numbers"};
}

}  // namespace gpujpeg::link

// Gives libsrtp2 the AES-128-GCM of OpenSSL.
//
// Distributions build libsrtp2 on NSS, which sets the key up again for each packet, and takes locks
// that all threads share. That is most of the time that an encrypted frame takes.
#pragma once

namespace gpujpeg::link {

/// Call it after srtp_init(). It holds for all later sessions of the process. libsrtp2 first tests
/// the cipher against its own known answers, and keeps the one that it had if this returns false.
bool use_openssl_in_libsrtp();

}  // namespace gpujpeg::link

// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/import/vocabulary.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <span>

#include "base/text.hpp"

namespace fairway::maui {
namespace {

struct Family {
    /// Between spaces.
    std::string_view names;
    Verdict verdict;
};

/// All but the weights and caps of `weightings`.
constexpr auto parameter_families = std::to_array<Family>({
    {"ATTRATTRCAP ATTRATTRWEIGHT ATTRCAP ATTRSTATECAP ATTRSTATEWEIGHT ATTRWEIGHT "
     "CONSUMEDCAP CONSUMEDWEIGHT JOBPRIOF PERCENTCAP PERCENTWEIGHT REMAININGCAP "
     "REMAININGWEIGHT USAGECAP USAGEEXECUTIONTIMECAP USAGEEXECUTIONTIMEWEIGHT USAGEWEIGHT",
     {Fate::no_effect, "Maui reads it, but this part of its formula is always 0"}},
    {"FSCONFIGFILE QOSNAME QUEUETIMETARGETWEIGHT XFACTORTARGETWEIGHT",
     {Fate::no_effect, "Maui still reads this old name, but does not use it"}},
    {"SWAPCAP SWAPWEIGHT", {Fate::not_mappable, "jobs do not ask Slurm for swap"}},
    {"SPVIOLATIONCAP SPVIOLATIONWEIGHT", {Fate::not_mappable, "Slurm has no soft limits"}},
    {"ACCOUNTCFG CLASSCFG GROUPCFG QOSCFG QOSFLAGS QOSPRIORITY QOSQTWEIGHT QOSTARGETQT "
     "QOSTARGETXF QOSXFWEIGHT SYSCFG USERCFG",
     {Fate::no_effect, "it needs a name in brackets, with no space before them, and a value"}},
    {"BACKFILLDEPTH BACKFILLPOLICY ENABLENEGJOBPRIORITY FSDECAY FSDEPTH FSINTERVAL "
     "FSPOLICY JOBMAXOVERRUN JOBPRIOACCRUALPOLICY NODEACCESSPOLICY PREEMPTPOLICY "
     "REJECTNEGPRIOJOBS RMPOLLINTERVAL SYSTEMMAXJOBWALLTIME SYSTEMMAXPROCPERJOB "
     "SYSTEMMAXPROCSECONDPERJOB XFMINWCLIMIT",
     {Fate::not_mappable, "this value has no counterpart"}},
    {"MAXJOBPERACCOUNTCOUNT MAXJOBPERACCOUNTPOLICY MAXJOBPERGROUPCOUNT "
     "MAXJOBPERGROUPPOLICY MAXJOBPERUSERCOUNT MAXJOBPERUSERPOLICY "
     "MAXJOBQUEUEDPERACCOUNTCOUNT MAXJOBQUEUEDPERACCOUNTPOLICY MAXJOBQUEUEDPERGROUPCOUNT "
     "MAXJOBQUEUEDPERGROUPPOLICY MAXJOBQUEUEDPERUSERCOUNT MAXJOBQUEUEDPERUSERPOLICY "
     "MAXNODEPERUSERCOUNT MAXNODEPERUSERPOLICY MAXPEPERUSERCOUNT MAXPEPERUSERPOLICY "
     "MAXPROCPERACCOUNTCOUNT MAXPROCPERACCOUNTPOLICY MAXPROCPERGROUPCOUNT "
     "MAXPROCPERGROUPPOLICY MAXPROCPERUSERCOUNT MAXPROCPERUSERPOLICY "
     "MAXPROCSECONDPERACCOUNTCOUNT MAXPROCSECONDPERACCOUNTPOLICY "
     "MAXPROCSECONDPERGROUPCOUNT MAXPROCSECONDPERGROUPPOLICY MAXPROCSECONDPERUSERCOUNT "
     "MAXPROCSECONDPERUSERPOLICY SMAXJOBPERACCOUNTCOUNT SMAXJOBPERGROUPCOUNT "
     "SMAXJOBPERUSERCOUNT SMAXJOBQUEUEDPERACCOUNTCOUNT SMAXJOBQUEUEDPERGROUPCOUNT "
     "SMAXJOBQUEUEDPERUSERCOUNT SMAXNODEPERUSERCOUNT SMAXPEPERUSERCOUNT "
     "SMAXPROCPERACCOUNTCOUNT SMAXPROCPERGROUPCOUNT SMAXPROCPERUSERCOUNT "
     "SMAXPROCSECONDPERACCOUNTCOUNT SMAXPROCSECONDPERGROUPCOUNT SMAXPROCSECONDPERUSERCOUNT",
     {Fate::not_mappable,
      "an old form of limit; write it as USERCFG[DEFAULT] or ACCOUNTCFG[DEFAULT] MAXJOB= and "
      "so on"}},
    {"SRACCESS SRACCOUNTLIST SRCFG SRCHARGEACCOUNT SRCLASSLIST SRDAYS SRDEPTH SRENDTIME "
     "SRFEATURES SRFLAGS SRGROUPLIST SRHOSTLIST SRIDLETIME SRMAXTASKS SRMAXTIME SRMINLOAD "
     "SRMINTASKS SRNAME SRPARTITION SRPERIOD SRPRIORITY SRQOSLIST SRRESOURCES SRSTARTTIME "
     "SRTASKCOUNT SRTIMELOGIC SRTPN SRUSERLIST SRWENDTIME SRWSTARTTIME",
     {Fate::not_mappable,
      "make standing reservations with scontrol create reservation Flags=DAILY or WEEKLY"}},
    {"AMCFG BANKAPPENDMACHINENAME BANKCHARGEPOLICY BANKDEFERONJOBFAILURE "
     "BANKFALLBACKACCOUNT BANKFLUSHINTERVAL BANKHOST BANKPORT BANKPROTOCOL BANKSERVER "
     "BANKTIMEOUT BANKTYPE",
     {Fate::not_mappable, "budgets in Slurm are GrpTRESMins limits"}},
    {"ADMIN1 ADMIN2 ADMIN3 ADMIN4 ADMINHOSTS ADMINS",
     {Fate::not_mappable, "grant rights yourself, with sacctmgr modify user NAME set AdminLevel="}},
    {"BACKFILLMAXSCHEDULES BACKFILLMETRIC BACKFILLPROCFACTOR BACKFILLTYPE BFCHUNKDURATION "
     "BFCHUNKSIZE BFPRIORITYPOLICY RESDEPTH RESERVATIONDEPTH RESERVATIONPOLICY "
     "RESERVATIONQOSLIST RESERVATIONRETRYTIME RESERVATIONTHRESHOLDTYPE "
     "RESERVATIONTHRESHOLDVALUE",
     {Fate::not_mappable,
      "Slurm's backfill plans for every job that it looks at; see the bf_ options of "
      "SchedulerParameters"}},
    {"COMPUTEHOSTS DEFAULTCLASSLIST FEATURENODETYPEHEADER FEATUREPARTITIONHEADER "
     "FEATUREPROCSPEEDHEADER NODECFG PARCFG PARIGNQUEUELIST QUEUECFG",
     {Fate::not_mappable,
      "describe nodes and their sets in slurm.conf's NodeName and PartitionName lines"}},
    {"ALLOCLOCALITYPOLICY ENABLEMULTINODEJOBS ENABLEMULTIREQJOBS JOBNODEMATCHPOLICY "
     "JOBSIZEPOLICY NODEALLOCATIONPOLICY NODEALLOCMAXPS NODEAVAILABILITYPOLICY "
     "NODECPUOVERCOMMITFACTOR NODELOADPOLICY NODEMAXLOAD NODEMEMOVERCOMMITFACTOR "
     "NODESETATTRIBUTE NODESETDELAY NODESETLIST NODESETPOLICY NODESETPRIORITYTYPE "
     "NODESETTOLERANCE NODEUNTRACKEDLOADFACTOR TASKDISTRIBUTIONPOLICY",
     {Fate::not_mappable, "Slurm places jobs by SelectTypeParameters and the nodes' Weight"}},
    {"DEFERCOUNT DEFERSTARTCOUNT DEFERTIME", {Fate::not_mappable, "Slurm has no timed holds"}},
    {"USESYSTEMQUEUETIME",
     {Fate::not_mappable, "WaitFrom in fairway.conf chooses when a wait begins"}},
    {"FSSECONDARYGROUPS IGNPBSGROUPLIST",
     {Fate::not_mappable, "a job counts under the one Unix group that it runs with"}},
    {"DEFAULTACCOUNT FSENFORCEMENT MAXJOBPERITERATION RESCTLPOLICY RESLIMITPOLICY "
     "RESOURCELIMITPOLICY USECPUTIME USELOCALMACHINEPRIORITY USEMACHINESPEED "
     "USEMACHINESPEEDFORFS WCVIOLATIONACTION",
     {Fate::not_mappable, "Slurm has no setting quite like it"}},
    {"COMINTERFRAMECOST COMINTRAFRAMECOST PLOTMAXPROC PLOTMAXTIME PLOTMINPROC PLOTMINTIME "
     "PLOTPROCSCALE PLOTTIMESCALE SIMAUTOSHUTDOWN SIMCHECKPOINTINTERVAL SIMCOMRATE "
     "SIMCOMTYPE SIMDEFAULTJOBFLAGS SIMEXITITERATION SIMFLAGS SIMIGNOREJOBFLAGS "
     "SIMINITIALQUEUEDEPTH SIMJOBSUBMISSIONPOLICY SIMNODECONFIGURATION SIMNODECOUNT "
     "SIMRANDOMIZEJOBSIZE SIMRESOURCETRACEFILE SIMSCALEJOBRUNTIME SIMSTARTTIME "
     "SIMSTOPITERATION SIMTIMEPOLICY SIMWCACCURACY SIMWCACCURACYCHANGE SIMWCSCALINGPERCENT "
     "SIMWORKLOADTRACEFILE",
     {Fate::not_mappable, "it belongs to Maui's simulator and statistics; see fairway simulate"}},
    {"APIFAILURETHRESHHOLD CHECKPOINTEXPIRATIONTIME CHECKPOINTFILE CHECKPOINTINTERVAL "
     "CLIENTCFG CLIENTTIMEOUT DEFAULTDOMAIN DEFAULTQMHOST DIRECTORYSERVER DISPLAYFLAGS "
     "EVENTSERVER FEEDBACKPROGRAM JOBAGGREGATIONTIME JOBMAXSTARTTIME JOBPURGETIME "
     "JOBSYNCTIME LOCKFILE LOGDIR LOGFACILITY LOGFILE LOGFILEMAXSIZE LOGFILEROLLDEPTH "
     "LOGLEVEL MACHINECONFIGFILE MAILPROGRAM MAXSLEEPITERATION MCSOCKETPROTOCOL "
     "METAMAXTASKS MINADMINSTIME MINDISPATCHTIME NODEDOWNSTATEDELAYTIME NODEPOLLFREQUENCY "
     "NODEPURGETIME NODESYNCTIME NOTIFICATIONINTERVAL NOTIFICATIONPROGRAM "
     "REMOTESTARTCOMMAND RESOURCECOLLECTIONPOLICY RESOURCEDAEMON RESOURCEDATAFILE "
     "RESOURCELOCKFILE RESOURCEPORT RESOURCEREPORTWAIT RESOURCESAMPLEINTERVAL RMAUTHTYPE "
     "RMCFG RMCONFIGFILE RMEPORT RMHOST RMLOCALDISKFS RMNAME RMNMPORT RMPORT RMSERVER "
     "RMTIMEOUT RMTYPE SCHEDCFG SERVERCONFIGFILE SERVERHOMEDIR SERVERHOST SERVERMODE "
     "SERVERNAME SERVERPORT STATDIR STEPCOUNT TOOLSDIR TRAPFUNCTION TRAPJOB TRAPNODE "
     "TRAPRES USEJOBREGEX USESYSLOG",
     {Fate::not_mappable, "it concerns Maui's own daemon, which slurmctld replaces"}},
});

constexpr Verdict no_counterpart{Fate::not_mappable, "Slurm has no counterpart for it here"};

constexpr auto common_attributes = std::to_array<Family>({
    {"PRIORITY FSTARGET QLIST QDEF", {Fate::no_effect, "Maui does not use it here"}},
    {"MAXJOBPERUSER MAXNODEPERUSER MAXPROCPERUSER",
     {Fate::no_effect, "Maui uses it on a class or a QOS only"}},
    {"ALIST ID MAXPROCPERNODEPERQUEUE", {Fate::no_effect, "Maui reads it, but never uses it"}},
    {"MAXJOB MAXNODE MAXPROC MINPROC MAXPS MAXWC MAXMEM MAXIJOB ADEF OVERRUN DEFAULT.WCLIMIT "
     "MAX.WCLIMIT MAXPROCPERNODE MAXNODEPERJOB MAXPROCPERJOB",
     no_counterpart},
    {"MAXPE",
     {Fate::not_mappable, "the nearest is GrpTRES=billing, with TRESBillingWeights and MAX_TRES"}},
    {"MAXINODE MAXIPE MAXIPROC MAXIPS MAXIWC MAXIMEM",
     {Fate::not_mappable, "Slurm limits waiting jobs by their number only"}},
    {"OMAXJOB OMAXNODE OMAXPE OMAXPROC OMAXPS OMAXWC OMAXMEM OMAXIJOB OMAXINODE OMAXIPE "
     "OMAXIPROC OMAXIPS OMAXIWC OMAXIMEM OMAXJNODE OMAXJPE OMAXJPROC OMAXJPS OMAXJWC OMAXJMEM",
     {Fate::not_mappable, "in Slurm any limit on a QOS overrides the user's; set it there"}},
    {"PLIST PDEF",
     {Fate::not_mappable, "limit who may use a Slurm partition with AllowAccounts or AllowGroups"}},
    {"JOBFLAGS",
     {Fate::not_mappable, "Slurm has no such flags; for preemption, use QFLAGS on a QOS"}},
});

constexpr ByKind<std::string_view> own_attributes{{
    "",
    "CLASSWEIGHT",
    "",
    "XFWEIGHT QTWEIGHT XFTARGET QTTARGET QFLAGS",
    "HOSTLIST NODEACCESSPOLICY DEFAULT.FEATURES OCNODE OCDPROCFACTOR STATE WCOVERRUN",
}};

using NamePair = std::pair<std::string_view, std::string_view>;

constexpr auto old_names = std::to_array<NamePair>({
    {"UFSWEIGHT", "FSUSERWEIGHT"},
    {"GFSWEIGHT", "FSGROUPWEIGHT"},
    {"AFSWEIGHT", "FSACCOUNTWEIGHT"},
    {"DIRECTSPECWEIGHT", "CREDWEIGHT"},
    {"SERVICETARGETWEIGHT", "SERVICEWEIGHT"},
    {"BACKFILLTYPE", "BACKFILLPOLICY"},
});

constexpr auto ignored_names = std::to_array<NamePair>({
    {"SERVWEIGHT", "SERVICEWEIGHT"},
    {"TARGWEIGHT", "TARGETWEIGHT"},
    {"RESOURCEWEIGHT", "RESWEIGHT"},
    {"SERVICECAP", "SERVICEWCAP"},
    {"SERVCAP", "SERVICEWCAP"},
    {"RESOURCECAP", "RESCAP"},
    {"PSDEDICATED", "DEDICATEDPS"},
    {"PESDEDICATED", "DEDICATEDPES"},
});

std::optional<std::string_view> paired_with(std::span<const NamePair> pairs,
                                            std::string_view name) {
    const auto found = std::ranges::find(pairs, name, &NamePair::first);
    return found == pairs.end() ? std::nullopt : std::optional{found->second};
}

/// Maui's name to fairway.conf's.
const std::map<std::string, std::string, std::less<>>& weightings() {
    static const auto all = [] {
        std::map<std::string, std::string, std::less<>> keys;
        const auto add = [&keys](std::string_view stem) {
            for (const char* const ending : {"Weight", "Cap"}) {
                const std::string key = std::string{stem} + ending;
                keys[capitals(key)] = key;
            }
        };
        for (const ComponentName& component : components) add(component.key);
        for (const FactorName& factor : factors) add(factor.key);
        for (const char* const absent : {"SERVICECAP", "UPROCCAP", "UJOBCAP"}) keys.erase(absent);
        keys["SERVICEWCAP"] = "ServiceCap";
        return keys;
    }();
    return all;
}

Verdicts by_name(std::span<const Family> families) {
    Verdicts verdicts;
    for (const Family& family : families) {
        for (const std::string_view name : words_of(family.names)) verdicts[name] = family.verdict;
    }
    return verdicts;
}

}  // namespace

std::string capitals(std::string_view text) {
    std::string result{text};
    for (char& letter : result) {
        if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
    }
    return result;
}

std::string_view present_name(std::string_view name) {
    return paired_with(old_names, name).value_or(name);
}

std::optional<std::string_view> working_name(std::string_view name) {
    return paired_with(ignored_names, name);
}

std::optional<std::string> weighting_key(std::string_view name) {
    const auto found = weightings().find(name);
    return found == weightings().end() ? std::nullopt : std::optional{found->second};
}

const Verdicts& known_parameters() {
    static const Verdicts all = [] {
        Verdicts verdicts = by_name(parameter_families);
        for (const auto& [name, key] : weightings()) verdicts[name] = no_counterpart;
        return verdicts;
    }();
    return all;
}

const Verdicts& known_attributes(Scope scope) {
    static const Verdicts common = by_name(common_attributes);
    static const auto own = [] {
        ByKind<Verdicts> verdicts;
        for (const KindName& kind : kinds) {
            verdicts[kind.id] = common;
            for (const std::string_view name : words_of(own_attributes[kind.id]))
                verdicts[kind.id][name] = no_counterpart;
        }
        return verdicts;
    }();
    return scope ? own[*scope] : common;
}

}  // namespace fairway::maui
